"""What distance does not see: holes, parts that float, and parts that poke through."""
