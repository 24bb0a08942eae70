module example.com/rotator

go 1.24

require example.com/kube v1.2.0

replace example.com/kube => ./kube
