# Health checks for every Cairn kind. Argo CD matches wildcards only under this one key,
# so if argocd-cm has the key already, add these entries to it. Otherwise:
#
#   kubectl -n argocd patch configmap argocd-cm --patch-file config/argocd/argocd-cm.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations: |
    "*.cairn.dev/*":
      health.lua: &cairn |
        local status = obj.status or {}
        local conditions = {}
        for _, condition in ipairs(status.conditions or {}) do
          conditions[condition.type] = condition
        end

        local ready = conditions.Ready
        if ready == nil or status.observedGeneration ~= obj.metadata.generation then
          return {status = "Progressing", message = "Waiting for Cairn to see this generation"}
        end

        local health = "Progressing"
        if ready.reason == "Suspended" or ready.reason == "AwaitingApproval" or ready.reason == "RolloutPaused" then
          health = "Suspended"
        elseif conditions.Stalled ~= nil and conditions.Stalled.status == "True" then
          health = "Degraded"
        elseif ready.status == "True" and obj.metadata.deletionTimestamp == nil then
          health = "Healthy"
        end
        return {status = health, message = ready.reason .. ": " .. (ready.message or "")}
    "cairn.dev/*":
      health.lua: *cairn
    # A Leftover is a record, and has no status.
    cairn.dev/Leftover:
      health.lua: |
        return {status = "Healthy", message = obj.spec.reason .. ": " .. obj.spec.id}
