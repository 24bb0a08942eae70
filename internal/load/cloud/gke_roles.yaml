# What Google's predefined roles allow inside a cluster. A description of the role under --cloud takes the place of its record.
# The roles container.admin, container.developer, container.viewer, editor and viewer were compared with the output of
# `gcloud iam roles describe`, as stored in github.com/darkbitio/gcp-iam-role-permissions. For newer resources, the patterns
# assume that the roles have grown in the same way.
# Model knowledge, not checked: every other role, and the exceptions for webhooks, escalate and impersonate.

- names: [roles/container.admin, roles/owner, roles/container.serviceAgent]
  everything: true

- names: [roles/container.developer]
  permissions: [container.*]
  except: [container.*roles.create, container.*roles.update, container.*roles.delete, container.*roles.bind, container.*roles.escalate,
    container.*roleBindings.create, container.*roleBindings.update, container.*roleBindings.delete,
    container.*WebhookConfigurations.create, container.*WebhookConfigurations.update, container.*WebhookConfigurations.delete,
    container.controllerRevisions.create, container.controllerRevisions.update, container.controllerRevisions.delete,
    container.certificateSigningRequests.approve, container.clusters.impersonate]

- names: [roles/editor]
  permissions: [container.*]
  except: [container.*roles.create, container.*roles.update, container.*roles.delete, container.*roles.bind, container.*roles.escalate,
    container.*roleBindings.create, container.*roleBindings.update, container.*roleBindings.delete,
    container.serviceAccounts.createToken, container.subjectAccessReviews.create, container.localSubjectAccessReviews.create,
    container.certificateSigningRequests.approve, container.clusters.impersonate]

- names: [roles/viewer]
  permissions: [container.*.get, container.*.list, container.*.getStatus, container.*.getScale, container.tokenReviews.create, container.pods.getLogs]
  except: [container.secrets.*, container.deployments.getScale]

- names: [roles/container.viewer]
  permissions: [container.*.get, container.*.list, container.*.getStatus, container.*.getScale, container.tokenReviews.create]
  except: [container.secrets.*]

# These allow no request to a cluster's API.
- names: [roles/container.clusterAdmin, roles/container.clusterViewer, roles/container.defaultNodeServiceAccount,
    roles/container.hostServiceAgentUser, roles/browser]

# The agent of any service may have permissions in clusters.
- names: ["roles/*Agent"]
  unknown: true

# The roles of these services allow no request to a cluster's API.
- names: [roles/artifactregistry.*, roles/bigquery.*, roles/billing.*, roles/cloudkms.*, roles/cloudsql.*, roles/cloudtrace.*,
    roles/compute.*, roles/datastore.*, roles/dns.*, roles/logging.*, roles/monitoring.*, roles/pubsub.*, roles/secretmanager.*,
    roles/serviceusage.*, roles/spanner.*, roles/stackdriver.*, roles/storage.*, roles/iam.serviceAccount*, roles/iam.workloadIdentityUser]
