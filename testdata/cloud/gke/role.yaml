etag: BwY=
includedPermissions:
- container.pods.getLogs
- container.pods.list
- logging.logs.list
name: projects/shop-prod/roles/logReader
stage: GA
