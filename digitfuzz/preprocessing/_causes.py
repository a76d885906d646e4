"""What can be amiss with a picture."""

BLANK = "blank"
SEVERAL = "several digits"
CLIPPED = "clipped"
LINE = "line left in"

# Each cause, with the words for it in a reason. If several apply, the first is given.
CAUSES = {
    BLANK: "no ink was found",
    SEVERAL: "the picture seems to hold several digits",
    LINE: "a line seems to be left in the ink",
    CLIPPED: "the digit runs off the edge of the picture",
}
