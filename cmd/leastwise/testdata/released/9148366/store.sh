#!/usr/bin/env bash
# Wrote the JSON files and acceptances.yaml in stored/. Users keep such files, so do not run it again.
#
#   store.sh BINARY CLUSTER
#
# BINARY is the release's. CLUSTER is a script that runs a throwaway control plane with "up DIR",
# "user DIR NAME" and "down DIR"; up and user print the path of a kubeconfig.
set -euo pipefail
leastwise=$(realpath "$1") cluster=$(realpath "$2")
cd "$(dirname "$0")"
release=$(basename "$PWD") work=$(mktemp -d)
trap '"$cluster" down "$work/cluster"; rm -r "$work"' EXIT

"$leastwise" audit -f inputs/shop.yaml -o json >stored/baseline.json
"$leastwise" audit -f inputs/shop.yaml -o acceptances | sed 's/reason: ""/reason: Reviewed./' >stored/acceptances.yaml
"$leastwise" needs --audit-log inputs/audit.jsonl -o json >stored/log-needs.json

# The agent uses the release's own version of client-go.
cp -r inputs/agent "$work/agent"
git show "$release:go.mod" | sed '1s|.*|module example.com/agent|' >"$work/agent/go.mod"
git show "$release:go.sum" >"$work/agent/go.sum"
(cd "$work/agent" && go mod tidy && "$leastwise" needs --source sa:shop/agent=. -o json) >stored/source-needs.json

admin=$("$cluster" up "$work/cluster")
kubectl --kubeconfig "$admin" create -f inputs/shop.yaml -f inputs/cluster.yaml
kubectl --kubeconfig "$admin" wait --for condition=established crd --all
kubectl --kubeconfig "$admin" create -f inputs/flux.yaml
sleep 5 # for the controllers to aggregate roles and create pods
"$leastwise" snapshot --kubeconfig "$("$cluster" user "$work/cluster" reader)" --allow-gaps >stored/snapshot.json
