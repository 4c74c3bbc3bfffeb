"""Times nnferry against its peers, and checks that their outputs agree."""
