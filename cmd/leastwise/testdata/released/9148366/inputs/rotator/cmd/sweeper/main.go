// Command sweeper makes the calls that the analysis cannot resolve.
package main

import "example.com/kube"

func main() {
	client := kube.New(kube.Load())
	client.Grant()
	client.Anything()
}
