"""Prints one input for a seed. Keep it small: small inputs fail too, and can be read."""

import random
import sys

random.seed(int(sys.argv[1]))

# n = random.randint(1, 8)
# print(n)
# print(*(random.randint(1, 10) for _ in range(n)))
sys.exit("the generator is not filled in")
