read -r a <task.in
echo $((a + 1)) >task.out
