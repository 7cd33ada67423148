read a b; [ $a != 1000 ] && echo $((a + b))
