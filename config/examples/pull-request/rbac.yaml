# An identity that can plan the namespace shop. It writes nothing, and reads no Secret.
# The two ClusterRoles come from the chart's userRoles.create.
apiVersion: v1
kind: ServiceAccount
metadata: {name: cairn-plan, namespace: shop}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: cairn-plan, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cairn-view}
subjects: [{kind: ServiceAccount, name: cairn-plan, namespace: shop}]
---
# For references to ConfigMaps.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: cairn-plan-configmaps, namespace: shop}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: cairn-plan-configmaps, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: cairn-plan-configmaps}
subjects: [{kind: ServiceAccount, name: cairn-plan, namespace: shop}]
---
# For instances of Blueprints.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cairn-plan-shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cairn-view-blueprints}
subjects: [{kind: ServiceAccount, name: cairn-plan, namespace: shop}]
