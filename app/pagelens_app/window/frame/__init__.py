"""What surrounds the pages: tabs, notices, the status bar and the welcome."""
