"""The frame around the tabs: menus, commands, the toolbar and starting up."""
