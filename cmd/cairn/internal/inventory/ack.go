package inventory

import (
	"cmp"
	"fmt"
	"strings"
)

func (o *object) readACK(e *entry, others map[objectName]*object) {
	const metadata = "status.ackResourceMetadata"
	e.field = func(path string) string {
		if reference := strings.Split(path, ">"); len(reference) == 3 {
			from := reference[0] + ".from."
			target := others[objectName{o.group, reference[1], cmp.Or(o.text(from+"namespace"), o.namespace), o.text(from + "name")}]
			if target == nil {
				return ""
			}
			return target.text(reference[2])
		} else if path == "arn" {
			path = metadata + ".arn"
		}
		return o.text(path)
	}
	e.locate(e.field("arn"), cmp.Or(o.text(metadata+".region"), o.annotation("services.k8s.aws/region")), o.text(metadata+".ownerAccountID"))
	switch {
	case strings.EqualFold(o.annotation("services.k8s.aws/read-only"), "true"):
		e.observed = true
		e.leave("read-only, so ACK does not own the resource")
	case o.condition("ACK.Terminal", "message") == "Resource already exists":
		e.leave("ACK found a resource of that name, and does not own it")
	case o.text(metadata) == "":
		e.leave(notCreated)
	}
	e.handle = handle{fromACK, fmt.Sprintf(
		"kubectl annotate --overwrite %[1]s services.k8s.aws/deletion-policy=retain && kubectl delete %[1]s", e.address)}
}
