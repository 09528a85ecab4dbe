"""The words in a failure's cause by which analysis knows its kind. Archives store them."""

TOO_LARGE = "too large"
TIMED_OUT = "timed out"
HOST_IS_SILENT = "has stopped answering"
REDIRECT_LOOP = "redirect loop"
TOO_MANY_REDIRECTS = "redirects past"
NO_ROBOTS_TXT = "robots.txt is unreachable"
ASKED_TO_WAIT = "asks us to wait"
CHALLENGE = "bot challenge"
MISSING_ISSUER = "unable to get local issuer certificate"  # OpenSSL's words
PAGE_FOR_A_FILE = "a web page instead of the file"
NOT_IN_THE_BUILD = "a function of the host answers it, not the build"
