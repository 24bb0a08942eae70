// A decoder writes to a struct with methods that is inside an interface.
package main

import (
	"context"
	"encoding/json"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

type conf struct{ NS string }

func (c *conf) Validate() error { return nil }
func main() {
	c := &conf{NS: "dflt"}
	data, _ := os.ReadFile("/etc/c.json")
	json.Unmarshal(data, &struct{ Spec any }{Spec: c})
	use(c.NS)
}

var ctx = context.Background()

func config() *rest.Config      { c, _ := rest.InClusterConfig(); return c }
func cs() *kubernetes.Clientset { return kubernetes.NewForConfigOrDie(config()) }
func use(ns string)             { cs().CoreV1().Secrets(ns).List(ctx, metav1.ListOptions{}) }
