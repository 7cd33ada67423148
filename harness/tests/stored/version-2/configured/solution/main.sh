read -r a b <task.in
echo "SUM  $((a + b)).0001" >task.out
