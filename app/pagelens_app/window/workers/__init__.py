"""Everything slow. The window's thread only draws."""
