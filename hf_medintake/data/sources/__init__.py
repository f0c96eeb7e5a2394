"""From the records of each kind of export to `Posts`."""
