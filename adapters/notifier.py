"""The Notifier port, on Apprise."""

from apprise import Apprise, NotifyFormat, NotifyType


class AppriseNotifier:
    def accepts(self, url: str) -> bool:
        return bool(Apprise().add(url))

    def send(self, url: str, title: str, body: str, is_alarm: bool) -> bool:
        kind = NotifyType.FAILURE if is_alarm else NotifyType.INFO
        return bool(Apprise(url).notify(body, title, kind, NotifyFormat.TEXT))
