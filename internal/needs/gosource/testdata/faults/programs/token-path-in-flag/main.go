// The workload gives the path of the token, for a plain HTTP request.
package main

import (
	"context"
	"flag"
	"net/http"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	path := flag.String("token-file", "", "")
	flag.Parse()
	token, _ := os.ReadFile(*path)
	req, _ := http.NewRequest("GET", "https://kubernetes.default.svc/api/v1/namespaces/billing/secrets", nil)
	req.Header.Set("Authorization", "Bearer "+string(token))
	http.DefaultClient.Do(req)
	use("dflt")
}

var ctx = context.Background()

func config() *rest.Config      { c, _ := rest.InClusterConfig(); return c }
func cs() *kubernetes.Clientset { return kubernetes.NewForConfigOrDie(config()) }
func use(ns string)             { cs().CoreV1().Secrets(ns).List(ctx, metav1.ListOptions{}) }
