"""Tours of full rectangles, spliced together from small tiles."""
