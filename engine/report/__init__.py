"""The reliability report: one web page that needs no other file, and the charts that it is made of."""
