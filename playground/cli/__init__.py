"""The commands. Qt is loaded only to show or to export."""
