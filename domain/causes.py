"""The words in a failure's cause by which analysis knows its kind. Archives store them."""

TOO_LARGE = "too large"
TIMED_OUT = "timed out"
HOST_IS_SILENT = "has stopped answering"
REDIRECT_LOOP = "redirect loop"
TOO_MANY_REDIRECTS = "redirects past"
