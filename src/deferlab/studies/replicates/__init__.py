"""How far the grid's figures move when a condition is drawn again."""
