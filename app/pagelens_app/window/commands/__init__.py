"""The menus. Each command is one QAction, which toolbars and shortcuts share."""
