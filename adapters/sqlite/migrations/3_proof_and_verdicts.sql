-- The key that pages of the same structure share.

ALTER TABLE page_traces ADD COLUMN template text;

-- A long event is compressed against the snapshot that it replaced.

ALTER TABLE events ADD COLUMN base text REFERENCES contents (digest);
ALTER TABLE events ADD COLUMN rest blob;

-- Whether all of an event is probably a by-product.

ALTER TABLE events ADD COLUMN minor integer NOT NULL DEFAULT 0;
