"""The Notifier port, on Apprise."""

from apprise import Apprise, NotifyBase, NotifyFormat, NotifyType, OverflowMode

from nitpicker.domain.sites.message import fitted, size_of

_SHARE_OF_TEXT = 0.9  # the rest is for the markup and the escapes that Apprise adds


class AppriseNotifier:
    """Sends messages to mail, chats and the other services that Apprise has URLs for."""

    def accepts(self, url: str) -> bool:
        return bool(Apprise().add(url))

    def fits(self, url: str, title: str, body: str) -> bool:
        cutting = (one for one in Apprise(url) if one.overflow_mode != OverflowMode.SPLIT)
        return all(_fitted_to(service, title, body)[1] == body for service in cutting)

    def send(self, url: str, title: str, body: str, is_alarm: bool) -> bool:
        services = Apprise(url)
        for service in services:
            if service.overflow_mode != OverflowMode.SPLIT:
                title, body = _fitted_to(service, title, body)
        kind = NotifyType.FAILURE if is_alarm else NotifyType.INFO
        return bool(services.notify(body, title, kind, NotifyFormat.TEXT))


def _fitted_to(service: NotifyBase, title: str, body: str) -> tuple[str, str]:
    """Cut a message to the service's limits.

    Apprise knows each service's limits, but by default sends what exceeds them all the same.
    """
    room, lines = int(service.body_maxlen * _SHARE_OF_TEXT), service.body_max_line_count
    has_title = service.title_maxlen > 0
    title = fitted(title, service.title_maxlen if has_title else room // 2)
    if service.overflow_amalgamate_title or not has_title:
        room -= size_of(f"{title}\n")
    return title, fitted(body, room, max(lines - (not has_title), 1) if lines else None)
