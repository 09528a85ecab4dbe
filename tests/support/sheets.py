"""A stand-in for Google Sheets, which checks each request against Google's discovery document."""

import copy
import json
import re
from importlib.resources import files
from urllib.parse import parse_qsl, urlsplit

from tests.support.server import Reply

_FILE = files("googleapiclient") / "discovery_cache/documents/sheets.v4.json"
DOCUMENT = json.loads(_FILE.read_bytes())
_TYPES = {"string": str, "integer": int, "boolean": bool, "number": int | float, "any": object}


def _methods(resource):
    yield from resource.get("methods", {}).values()
    for inner in resource.get("resources", {}).values():
        yield from _methods(inner)


def check(value, schema):
    schema = DOCUMENT["schemas"][schema["$ref"]] if "$ref" in schema else schema
    if schema["type"] == "object":
        for name, inner in value.items():
            check(inner, schema["properties"][name])
    elif schema["type"] == "array":
        assert isinstance(value, list)
        for item in value:
            check(item, schema["items"])
    else:
        assert isinstance(value, _TYPES[schema["type"]]) and value in schema.get("enum", [value])


class _NoSuchTab(LookupError):
    """A client that got no answer cannot know whether its tab was made."""


class Spreadsheet:
    """A route. `statuses` has the failure, or None, for each request to come."""

    def __init__(self):
        self.tabs = {0: {"title": "Notes", "rows": [["mine"]], "mark": None, "gridProperties": {}}}
        self.statuses = []
        self.error = {"message": "no"}
        self.grants = True
        self.writes = 0
        self.faults = []

    def rows(self):
        return {tab["title"]: tab["rows"] for tab in self.tabs.values()}

    def __call__(self, handler):
        if handler.path == "/token" and not self.grants:
            return _json({"error": "invalid_grant", "error_description": "Expired."}, 400)
        if handler.path == "/token":
            return _json({"access_token": "granted", "expires_in": 3600})
        if status := self.statuses and self.statuses.pop(0):
            return _json({"error": {"code": status, **self.error}}, status)
        before = copy.deepcopy(self.tabs)
        try:
            return _json(self._answer(handler))
        except (AssertionError, LookupError, ValueError) as error:
            self.tabs = before
            self.faults += [] if isinstance(error, _NoSuchTab) else [error]
            return _json({"error": {"code": 400, "message": repr(error)}}, 400)

    def _answer(self, handler):
        assert handler.headers["Authorization"] == "Bearer granted"
        address = urlsplit(handler.path)
        [method] = (
            method
            for method in _methods(DOCUMENT)
            if method["httpMethod"] == handler.command
            and re.fullmatch(re.sub(r"\{\w+\}", "[^/:]+", method["path"]), address.path[1:])
        )
        assert {*dict(parse_qsl(address.query))} <= {*method["parameters"], *DOCUMENT["parameters"]}
        if method["id"] == "sheets.spreadsheets.get":
            check(answer := {"sheets": list(map(self._sheet, self.tabs))}, method["response"])
            return answer
        check(body := json.loads(handler.body), method["request"])
        self.writes += 1
        for request in body.get("requests", ()):
            [(name, arguments)] = request.items()
            self._change(name, arguments)
        for data in body.get("data", ()):
            assert body["valueInputOption"] == "RAW"
            title, start = re.fullmatch(r"'(.+)'!A(\d+)", data["range"]).groups()
            [tab] = (tab for tab in self.tabs.values() if tab["title"] == title)
            tab["rows"][int(start) - 1 :] = data["values"]
            assert len(tab["rows"]) <= tab["gridProperties"]["rowCount"]
        return {}

    def _sheet(self, number):
        tab = self.tabs[number]
        properties = {"sheetId": number} | {key: tab[key] for key in ("title", "gridProperties")}
        marks = [tab["mark"]] if tab["mark"] else []
        filtered = {"basicFilter": tab["filter"]} if "filter" in tab else {}
        return {"properties": properties, "developerMetadata": marks, **filtered}

    def _change(self, name, given):
        match name:
            case "addSheet":
                new = given["properties"]
                assert new["title"] not in self.rows() and new["sheetId"] not in self.tabs
                self.tabs[new["sheetId"]] = new | {"rows": [], "mark": None}
            case "createDeveloperMetadata":
                mark = given["developerMetadata"]
                self.tabs[mark["location"]["sheetId"]]["mark"] = mark
            case "updateSheetProperties":
                self.tabs[given["properties"]["sheetId"]] |= given["properties"]
            case "updateCells":
                self.tabs[given["range"]["sheetId"]]["rows"] = []
            case "clearBasicFilter":
                self.tabs[given["sheetId"]].pop("filter", None)
            case "setBasicFilter":
                self.tabs[given["filter"]["range"]["sheetId"]]["filter"] = given["filter"]
            case "copyPaste":
                assert "filter" not in self.tabs[given["destination"]["sheetId"]]
                rows = self.tabs[given["source"]["sheetId"]]["rows"]
                self.tabs[given["destination"]["sheetId"]]["rows"][: len(rows)] = rows
            case "deleteSheet":
                if not self.tabs.pop(given["sheetId"], None):
                    raise _NoSuchTab
            case _:
                raise ValueError(name)


def _json(value, status=200):
    return Reply(json.dumps(value), status, content_type="application/json")
