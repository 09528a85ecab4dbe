-- The key that pages of the same structure share.

ALTER TABLE page_traces ADD COLUMN template text;
