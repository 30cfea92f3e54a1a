package convert

import (
	"cmp"
	"errors"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates"
)

// someBoundary stands for the boundary of the user's Account. Notes leave it out.
const someBoundary = "arn:aws:iam::ACCOUNT:policy/BOUNDARY"

// check reports what Cairn would refuse, so that the user learns it before taking a resource from its old owner.
func (o *object) check() {
	if o.awsType == nil && o.blueprint == nil {
		return
	}
	if err := o.try(nil); err != nil {
		o.from.lose(o.at, "Cairn will refuse %s until this is mended: %v", o.id(), err)
		return
	}
	// This is an Account as `cairn bootstrap` leaves it. Adoption and the region have notes of their own.
	problems, _ := errors.AsType[templates.Problems](o.try(&v1alpha1.AccountSpec{
		Region: cmp.Or(o.Spec.Region, "us-east-1"), PermissionsBoundary: someBoundary, Allow: v1alpha1.Allow{Adopt: true},
	}))
	for _, p := range problems {
		at, inTemplate := strings.CutPrefix(p.Field, "template.")
		message := p.Message
		if !inTemplate {
			at, message = o.at, p.Error()
		}
		message = strings.Replace(message, ", "+someBoundary+",", ",", 1)
		report := o.from.note
		// No allowance lifts the rule on paths.
		if strings.HasSuffix(strings.ToLower(p.Field), ".path") {
			report, message = o.from.lose, message+", or use an Account whose rolePath covers it"
		}
		report(at, "an Account with default settings will refuse %s: %s", o.id(), message)
	}
}

// try renders and binds the object as it will be once the user has given it a namespace, and the values that notes ask for.
// Some guards, such as that on a boundary which a template works out, apply only once the parameters are bound.
func (o *object) try(account *v1alpha1.AccountSpec) error {
	resource := o.DeepCopy()
	resource.Namespace = cmp.Or(resource.Namespace, "default")
	rendered, err := templates.Render(templates.Input{Object: resource, Cluster: "offline", Account: account, Blueprint: o.blueprint})
	if err != nil {
		return err
	}
	const token = "unknown"
	_, err = rendered.Bind(templates.Values{
		Place: templates.Place{AccountID: token, Region: token, Partition: token}, UnknownPlace: true,
		Lookup: func(templates.Need) string { return token }, Unknown: func(templates.Need) bool { return true },
		Seal: stored.StandInSeal,
	})
	return err
}
