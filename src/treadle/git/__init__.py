"""What Treadle asks of git. `layout` reads git's files; `changes` runs git."""
