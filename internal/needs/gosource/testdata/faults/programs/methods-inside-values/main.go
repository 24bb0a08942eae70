// A decoder and a template call methods of the values inside what they are given.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"text/template"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

func getSecret(namespace string) {
	log.Println(clientset().CoreV1().Secrets(namespace).Get(context.TODO(), "s", metav1.GetOptions{}))
}

type password string

func (*password) UnmarshalJSON([]byte) error {
	getSecret("decoded")
	return nil
}

type tenant struct{}

func (tenant) Secret() string {
	getSecret("rendered")
	return ""
}

func main() {
	var settings struct{ Passwords []password }
	log.Println(json.Unmarshal([]byte(os.Getenv("SETTINGS")), &settings))
	page := template.Must(template.New("").Parse("{{range .}}{{.Secret}}{{end}}"))
	log.Println(page.Execute(os.Stdout, make([]tenant, 2)))
}
