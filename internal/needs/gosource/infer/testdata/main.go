package main

import "lab/kube"

func main() {
	kube.Get("apps", "deployments", "shop", "web") // asks get deployments.apps in "shop" named "web"
	kube.Get("", "nodes", "shop", kube.Anything()) // asks get nodes named unknown
	kube.List("pods", "")                          // asks list pods
	kube.List("services", kube.Anything())         // asks list services in unknown
	kube.List("secrets", kube.Variable("A")+"-x")  // asks list secrets in +($A, "-x")
	kube.List(kube.Anything(), "shop")             // asks list * in "shop" (unknown-kind)

	namespace := "shop"
	if kube.Variable("ALL") == "yes" {
		namespace = ""
	}
	kube.List("configmaps", namespace) // asks list configmaps in "" if $ALL="yes" in "shop" if $ALL!="yes"
	if kube.Variable("EVENTS") != "" {
		kube.List("events", "shop") // asks list events in "shop" if $EVENTS!=""
	}
	for _, name := range []string{"1", "2", "3", "4", "5", "6", "7", "8", "9", "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p"} {
		kube.Get("", "endpoints", "shop", name) // asks analysis-budget; get endpoints in "shop"
	}

	kube.Patch("pods", "merge")                        // asks patch pods in "shop" named "a"
	kube.Patch("secrets", "apply")                     // asks create secrets in "shop"; patch secrets in "shop" named "a"
	kube.Send("GET", "/healthz")                       // asks get /healthz
	kube.Send("PUT", "/apis/apps/v1/"+kube.Anything()) // asks update *.apps (unknown-path)
}
