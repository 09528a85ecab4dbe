-- The key that pages of the same structure share.

ALTER TABLE page_traces ADD COLUMN template text;

-- An older archive owes no news for its past runs.

INSERT INTO notes (key, value)
SELECT 'deliveries',
    '{"gate": {"run": ' || id || ', "findings": null, "reminders": []}, "destinations": {}}'
FROM runs ORDER BY id DESC LIMIT 1;

-- A long event is compressed against the snapshot that it replaced, and once that has been
-- replaced too, against its successor.

ALTER TABLE events ADD COLUMN base text REFERENCES contents (digest);
ALTER TABLE events ADD COLUMN successor text REFERENCES contents (digest);
ALTER TABLE events ADD COLUMN rest blob;

-- Whether all of an event is probably a by-product.

ALTER TABLE events ADD COLUMN minor integer NOT NULL DEFAULT 0;

-- Each harm is followed until it is mended, and a finding knows the run whose harm it stands for.

CREATE TABLE harms (
    harm text NOT NULL, run integer NOT NULL, enteredIn integer NOT NULL, mendedIn integer
);
ALTER TABLE findings ADD COLUMN harmSince integer;

-- How much of the site a run has read, and the analyzers that have failed or been turned off.

ALTER TABLE runs ADD COLUMN reach text;
CREATE TABLE absences (analyzer text PRIMARY KEY, why text NOT NULL);

-- What the HTML and the sitemap tell search engines, beyond the original's columns.

ALTER TABLE page_traces ADD COLUMN searchNoindex boolean;
ALTER TABLE sitemap_urls ADD COLUMN alternates text;

-- The fragment that a redirect names.

ALTER TABLE page_traces ADD COLUMN hopFragment text;

-- Faults that have one fix, though they name different URLs, are listed as one finding.

ALTER TABLE findings ADD COLUMN family text NOT NULL DEFAULT '';

-- What each visual check saw of a page at one width, and the pictures, each stored once.

CREATE TABLE pictures (digest text PRIMARY KEY, webp blob NOT NULL);
CREATE TABLE looks (
    checkId integer NOT NULL, run integer NOT NULL, url text NOT NULL, width integer NOT NULL,
    picture text NOT NULL REFERENCES pictures (digest),
    sight text NOT NULL REFERENCES contents (digest),
    record text NOT NULL,
    PRIMARY KEY (checkId, url, width)
);

-- The uncaught exceptions of a rendered page, one a line: the script's URL, a space, the message.

ALTER TABLE page_traces ADD COLUMN exceptions text;
