-- The original Nitpicker's tables. Their names, columns and meanings are fixed.

CREATE TABLE IF NOT EXISTS info (
    id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    version varchar(255), name varchar(255), baseUrl varchar(255), recursive boolean,
    interval integer, image boolean, fetchExternal boolean, parallels integer,
    scope json, excludes json, excludeKeywords json, excludeUrls json,
    maxExcludedDepth integer, retry integer, fromList boolean, disableQueries boolean,
    userAgent varchar(255), ignoreRobots boolean
);

CREATE TABLE IF NOT EXISTS pages (
    id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    url varchar(8190) NOT NULL,
    redirectDestId integer DEFAULT NULL REFERENCES pages (id),
    scraped boolean NOT NULL, isTarget boolean NOT NULL, isExternal boolean,
    status integer, statusText varchar(255), contentType varchar(255), contentLength integer,
    responseHeaders json,
    lang varchar(255), title varchar(255), description varchar(255), keywords varchar(255),
    noindex boolean, nofollow boolean, noarchive boolean,
    canonical varchar(255), alternate varchar(255),
    og_type varchar(255), og_title varchar(255), og_site_name varchar(255),
    og_description varchar(255), og_url varchar(255), og_image varchar(255),
    twitter_card varchar(255),
    html varchar(255), isSkipped boolean, skipReason varchar(255), "order" integer
);
CREATE UNIQUE INDEX IF NOT EXISTS pages_url_unique ON pages (url);
CREATE INDEX IF NOT EXISTS pages_isexternal_index ON pages (isExternal);
CREATE INDEX IF NOT EXISTS pages_contenttype_index ON pages (contentType);
CREATE INDEX IF NOT EXISTS pages_scraped_index ON pages (scraped);
CREATE INDEX IF NOT EXISTS pages_redirectdestid_index ON pages (redirectDestId);
CREATE INDEX IF NOT EXISTS pages_order_index ON pages ("order");

CREATE TABLE IF NOT EXISTS anchors (
    id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    pageId integer NOT NULL REFERENCES pages (id),
    hrefId integer NOT NULL REFERENCES pages (id),
    hash varchar(255), textContent varchar(255)
);
CREATE INDEX IF NOT EXISTS anchors_pageid_index ON anchors (pageId);
CREATE INDEX IF NOT EXISTS anchors_hrefid_index ON anchors (hrefId);

CREATE TABLE IF NOT EXISTS images (
    id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    pageId integer NOT NULL REFERENCES pages (id),
    src varchar(8190), currentSrc varchar(8190), alt varchar(255),
    width float NOT NULL, height float NOT NULL,
    naturalWidth integer NOT NULL, naturalHeight integer NOT NULL,
    isLazy boolean, viewportWidth integer NOT NULL, sourceCode varchar(255)
);
CREATE INDEX IF NOT EXISTS images_pageid_index ON images (pageId);

CREATE TABLE IF NOT EXISTS resources (
    id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    url varchar(8190) NOT NULL, isExternal boolean,
    status integer, statusText varchar(255), contentType varchar(255), contentLength integer,
    compress varchar(255), cdn varchar(255), responseHeaders json
);
CREATE UNIQUE INDEX IF NOT EXISTS resources_url_unique ON resources (url);

CREATE TABLE IF NOT EXISTS "resources-referrers" (
    id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    resourceId integer NOT NULL REFERENCES resources (id),
    pageId integer NOT NULL REFERENCES pages (id)
);
CREATE UNIQUE INDEX IF NOT EXISTS resources_referrers_resourceid_pageid_unique
    ON "resources-referrers" (resourceId, pageId);
CREATE INDEX IF NOT EXISTS resources_referrers_resourceid_index
    ON "resources-referrers" (resourceId);
CREATE INDEX IF NOT EXISTS resources_referrers_pageid_index ON "resources-referrers" (pageId);
