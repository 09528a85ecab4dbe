-- The first crawl's limits are remembered. Format 1 has them in its entry in the log.

UPDATE notes SET value = json_set(value, '$.limits', json((
    SELECT json_remove(json_extract(overrides, '$.limits'), '$.max_archive_size')
    FROM runs WHERE mode = 'crawl'
)))
WHERE key = 'remembered' AND json_valid(value) AND EXISTS (
    SELECT 1 FROM runs
    WHERE mode = 'crawl' AND iif(json_valid(overrides), json_type(overrides, '$.limits'), '') = 'object'
);

-- An unfinished first crawl has them in its state.
UPDATE notes SET value = json_set(value, '$.limits', json((
    SELECT coalesce(json_extract(value, '$.overrides.limits'), '{}') FROM notes WHERE key = 'unfinished'
)))
WHERE key = 'remembered' AND EXISTS (
    SELECT 1 FROM notes WHERE key = 'unfinished' AND json_extract(value, '$.mode') = 'crawl'
);

-- An event may be about a file, which has a URL and no row in `pages`.

CREATE TABLE events_2 (
    id integer PRIMARY KEY,
    run integer NOT NULL REFERENCES runs (id),
    pageId integer REFERENCES pages (id),
    at text NOT NULL, kind text NOT NULL, changes text,
    fileUrl text, subject text NOT NULL, harmful boolean, details text
);
INSERT INTO events_2 (id, run, pageId, at, kind, changes, subject)
SELECT e.id, run, pageId, at, kind, changes, CASE
    WHEN p.isExternal AND p.redirectDestId IS NULL THEN 'external'
    WHEN lower(p.contentType) NOT LIKE '%html%' AND p.status BETWEEN 200 AND 299 THEN 'file'
    ELSE 'page' END
FROM events e LEFT JOIN pages p ON p.id = e.pageId;
DROP TABLE events;
ALTER TABLE events_2 RENAME TO events;
CREATE INDEX events_page_index ON events (pageId, run);
CREATE INDEX events_run_index ON events (run);
CREATE INDEX events_file_index ON events (fileUrl) WHERE fileUrl NOT NULL;

CREATE TABLE file_versions (
    url text NOT NULL, run integer NOT NULL,
    digest text, text text REFERENCES contents (digest), record text NOT NULL,
    PRIMARY KEY (url, run)
) WITHOUT ROWID;

CREATE TABLE ignored (id integer PRIMARY KEY, url text NOT NULL, change text NOT NULL);

ALTER TABLE page_traces ADD COLUMN security text;
ALTER TABLE runs ADD COLUMN broken integer;

-- The pages that a page names without linking to them.

CREATE TABLE page_references (
    pageId integer NOT NULL REFERENCES pages (id),
    hrefId integer NOT NULL REFERENCES pages (id),
    relation text NOT NULL
);
CREATE INDEX page_references_page_index ON page_references (pageId);
CREATE INDEX page_references_href_index ON page_references (hrefId);

-- The ledger of findings. A finding has a row for each time that it arose.

CREATE TABLE analyses (
    run integer NOT NULL, analyzer text NOT NULL, current boolean NOT NULL,
    PRIMARY KEY (run, analyzer)
);

CREATE TABLE findings (
    id text NOT NULL, firstRun integer NOT NULL, lastRun integer NOT NULL, closedIn integer,
    outcome text NOT NULL, baseline boolean NOT NULL,
    analyzer text NOT NULL, rule text NOT NULL, subject text NOT NULL,
    severity text NOT NULL, message text NOT NULL, code text NOT NULL,
    urls text NOT NULL, unchecked text NOT NULL,
    PRIMARY KEY (id, firstRun)
);

CREATE TABLE acceptances (id text PRIMARY KEY, reason text NOT NULL, until text);
