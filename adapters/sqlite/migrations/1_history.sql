-- Runs, events, past versions and validators.

CREATE TABLE IF NOT EXISTS page_traces (
    pageId integer PRIMARY KEY REFERENCES pages (id),
    fetched boolean NOT NULL, rendered boolean NOT NULL, byOriginal boolean NOT NULL,
    encoding text NOT NULL, error text, lastGoodUntil integer,
    hopStatus integer, nextId integer REFERENCES pages (id),
    etag text, lastModified text, digest text, readingKey text, robotsTag text, loaded text
);

CREATE TABLE IF NOT EXISTS page_visits (
    pageId integer PRIMARY KEY REFERENCES pages (id),
    at integer
);

CREATE TABLE IF NOT EXISTS spellings (url text PRIMARY KEY, request text NOT NULL) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS runs (
    id integer PRIMARY KEY,
    mode text NOT NULL, started text NOT NULL, finished text NOT NULL, complete boolean NOT NULL,
    overrides text NOT NULL, counts text NOT NULL,
    lastPageId integer NOT NULL, lastResourceId integer NOT NULL
);

CREATE TABLE IF NOT EXISTS events (
    id integer PRIMARY KEY,
    run integer NOT NULL REFERENCES runs (id),
    pageId integer NOT NULL REFERENCES pages (id),
    at text NOT NULL, kind text NOT NULL, changes text NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS events_page_run_unique ON events (pageId, run);
CREATE INDEX IF NOT EXISTS events_run_index ON events (run);

CREATE TABLE IF NOT EXISTS contents (
    digest text PRIMARY KEY,
    crc integer NOT NULL, size integer NOT NULL, deflated blob NOT NULL
);

CREATE TABLE IF NOT EXISTS page_versions (
    pageId integer NOT NULL REFERENCES pages (id),
    replacedIn integer NOT NULL,
    record text NOT NULL REFERENCES contents (digest),
    snapshot text REFERENCES contents (digest),
    PRIMARY KEY (pageId, replacedIn)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS sitemap_urls (url text PRIMARY KEY, lastmod text) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS notes (key text PRIMARY KEY, value text NOT NULL) WITHOUT ROWID;
