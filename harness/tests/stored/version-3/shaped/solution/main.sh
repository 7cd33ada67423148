read a b; echo $((a > 3 ? a - b : a + b))
