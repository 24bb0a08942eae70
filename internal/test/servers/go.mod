module leastwise/servers

go 1.26.0
