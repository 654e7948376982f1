"""Reading what users have: images, file names, tables and videos."""
