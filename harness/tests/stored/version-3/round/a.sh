read a b; echo $((a + b))
# https://example.org/round
