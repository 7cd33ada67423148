read -r a b
echo "sum $((a + b))"
