read -r a b
echo $((a + a))
