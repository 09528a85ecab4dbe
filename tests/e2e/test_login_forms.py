"""What we post for a login form is what Chromium posts, byte for byte."""

import pytest
from playwright.sync_api import sync_playwright

from nitpicker.adapters.browser.launch import find_browser
from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.domain.extraction.login_form import login_submission
from nitpicker.domain.extraction.parsing import decode
from tests.support.browser import needs_browser
from tests.support.server import Reply

FIELDS = {"user": "①髙 é~*🍵", "pw": 'a&b=c+%"\\'}
LOGIN = "<input name=user><input type=PASSWORD name=pw>"


def form(controls="", attributes="", button="<button>Go</button>"):
    return f"<form id=f method=POST novalidate {attributes}>{LOGIN}{controls}{button}</form>"


ODD_VALUES = """<input type=file name=up><input type=hidden name='a"b&#10;c' value="1&#10;2">
<textarea name=t>\n\na <form>\r\nb</textarea><input type=hidden name=_CHARSET_>"""
FORMS = {
    "unnamed first button": form(button="<input type=submit><button name=forgot>?</button>"),
    "button without a value": form(button="<input type=submit name=go>"),
    "other buttons": form(
        "<button type=button name=a>a</button><input type=reset name=b><input type=button name=c>",
        button="<button type=odd name=go>Go</button>",
    ),
    "image": form(button="<input type=image name=go value=v alt=Go>"),
    "unnamed image": form(button="<input type=image alt=Go>"),
    "button's own settings": form(
        attributes="action=/no", button="<button formaction='to?q=茶' formenctype=text/plain>"
    ),
    "base": "<base href=/base/>" + form(attributes="action=' in#x '"),
    "base and no action": "<base href=/base/>" + form(),
    "table": f"""<table><form method=post><tr><td>{LOGIN}</td></tr><input type=hidden name=h>
        <input name=fostered><tr><td><input type=submit></form></table><input name=after>""",
    "closed early": f"<div><form method=post></div>{LOGIN}<button>Go</button></form>",
    "closed within": f"<form method=post><div></form>{LOGIN}<button>Go</button></div>",
    "nested": form("<form action=/no><input name=in>"),
    "no real tags": form(
        """<!-- </form> --><script>"</form>"</script><p title="></form>">
        <template><form></form><input name=t></template><input name=last>"""
    ),
    "form attribute": "<input form=f name=before><button form=f name=first>1</button><p id=p>"
    + form("<input form=g name=other><input form=p name=none><input form='' name=empty>")
    + "<form id=g><input form=f name=after></form>",
    "disabled": form(
        """<input name=a disabled><fieldset disabled><legend><input name=b></legend>
        <legend><input name=c></legend><fieldset><legend><input name=d></legend></fieldset>
        </fieldset><input name=e readonly><input value=unnamed><output name=o>1</output>"""
    ),
    "choices": form(
        """<input type=checkbox name=a checked><input type=checkbox name=a value="" checked>
        <input type=checkbox name=b><input type=radio name=r value=1 checked>
        <input type=radio name=r value=2 checked><input type=radio name=s>"""
    ),
    "selects": form(
        """<select name=a><option disabled>0<optgroup disabled><option>1</optgroup><option> 2\n 3
        </select><select name=b><option selected>1<option selected value="">2</select>
        <select name=c multiple><option selected>1<option>2<option selected>3</select>
        <select name=d size=3><option>1</select><select name=e><option selected disabled>1
        <option>2</select><select name=f></select>"""
    ),
    "typed values": form(
        """<input name=a value="x&#10;y "><input type=email name=b value=" a@a.test ">
        <input type=email multiple name=c value="a@a, b@b"><input type=number name=d value=x>
        <input type=number name=e value=1e3><input type=color name=f><input type=range name=g>
        <input type=range name=h min=1 max=8 step=2 value=9><input type=date name=i value=soon>
        <input type=color name=j value=#ABCDEF><input type=time name=k value=09:30>"""
    ),
    "direction": form(
        """<input name=a dirname=a.dir><p dir=rtl><textarea name=b dirname=b.dir></textarea></p>
        <input name=c dir=auto dirname=c.dir value=1א>"""
    ),
    "odd values": form(ODD_VALUES),
    "multipart": form(ODD_VALUES, "enctype=MULTIPART/form-data"),
    "plain text": form(ODD_VALUES, "enctype=text/plain"),
    "multipart in Shift_JIS": form(ODD_VALUES, "enctype=multipart/form-data accept-charset=sjis"),
    **{
        f"accept-charset {labels}": form(ODD_VALUES, f"accept-charset='{labels}'")
        for labels in ("Shift_JIS", "odd EUC-JP,utf-8", "iso-8859-1", "utf-16", "odd", "utf-8")
    },
}


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(None)).new_page()


def without_boundary(content_type, body):
    kind, _, boundary = content_type.partition("; boundary=")
    return kind, body.replace(boundary.encode(), b"BOUNDARY") if boundary else body


@needs_browser
@pytest.mark.parametrize("charset", ["utf-8", "shift_jis"])
@pytest.mark.parametrize("name", FORMS)
def test_we_post_what_chromium_posts(page, serve, name, charset):
    document = f"<!doctype html>{FORMS[name]}".encode(charset, "xmlcharrefreplace")
    content_type, posts = f"text/html; charset={charset}", []

    def answer(request):
        if request.command == "POST":
            posts.append((request.path, request.headers["Content-Type"], request.body))
        return Reply(document, content_type=content_type)

    site = serve({"*": answer}, etags=False)
    page.goto(url := f"{site.url}/login?next=1")
    for field, value in FIELDS.items():
        page.fill(f"[name={field}]", value)
    with page.expect_navigation():
        page.keyboard.press("Enter")

    encoding, html = decode(content_type, document)
    ours = login_submission(html, encoding, url, FIELDS, LexborReader())
    [(path, *sent)] = posts
    assert ours.is_posted and ours.action == site.url + path
    assert without_boundary(ours.content_type, ours.body) == without_boundary(*sent)


def test_the_fields_can_name_the_button_to_press():
    buttons = "<button name=do value=new formaction=/new></button><button name=do value=in>"
    fields = {"user": "a", "pw": "b", "do": "in"}
    ours = login_submission(form(button=buttons), "utf-8", "http://a.test/", fields, LexborReader())
    assert (ours.action, ours.body) == ("http://a.test/", b"user=a&pw=b&do=in")
