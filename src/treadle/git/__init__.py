"""What Treadle asks of git. `layout` reads git's files; the other modules run git."""
