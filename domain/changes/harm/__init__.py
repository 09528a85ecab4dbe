"""Which changes hurt a site, and whether that harm lasts. Harm that was there before is none."""
