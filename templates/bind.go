package templates

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/reference"
)

// Values supplies what a template leaves open.
type Values struct {
	Place Place
	// Lookup returns the value of one of the Needs. Field is not set.
	Lookup func(Need) string
	// Seal hashes a secret slowly, with the stack's name as its salt. Nothing else derived from a secret is stored.
	Seal func(secret string) string
	// Dependencies are recorded in the stack. They are no part of the fingerprints.
	Dependencies []v1alpha1.ObjectReference

	// Unknown, if set, is true for a need whose value is not known. Lookup then returns a token, which must not be empty.
	// Bind puts the token where the value would go, and checks neither it nor any text built from it. A condition
	// that tests it stays undecided. Such a Deployment is for comparing and showing, and must never be sent to AWS.
	Unknown func(Need) bool
	// UnknownPlace says that the fields of Place are such tokens too.
	UnknownPlace bool
}

func (v Values) isUnknown(need Need) bool { return v.Unknown != nil && v.Unknown(need) }

// masked returns the values with a harmless character for each token, so that the text around it can still be checked.
func (v Values) masked() Values {
	const filler = "_"
	masked := v
	if v.UnknownPlace {
		masked.Place = Place{AccountID: filler, Region: filler, Partition: filler}
	}
	masked.Lookup = func(need Need) string {
		if v.isUnknown(need) {
			return filler
		}
		return v.Lookup(need)
	}
	return masked
}

// Deployment is a template with its values: all that CloudFormation is sent.
type Deployment struct {
	*Rendered
	Record
	Parameters   map[string]string
	Capabilities []string

	place Place
	// hasUnknown is true if a token stands for a parameter or for the place.
	hasUnknown bool
	secrets    []string
	state      *state
}

// Bind fills in the parameters and works out the fingerprints. A refusal is of type Problems.
func (r *Rendered) Bind(values Values) (*Deployment, error) {
	b := r.plan
	d := &Deployment{Rendered: r, Parameters: map[string]string{}, Capabilities: b.capabilities(), place: values.Place}
	if values.UnknownPlace {
		d.place, d.hasUnknown = unknownPlace(values.Place), true
	}
	var problems Problems
	var unknown []string
	marks := stored.Marks{}
	hashed := map[string]string{}
	for _, name := range sortedKeys(b.parameters) {
		p := b.parameters[name]
		value := p.value(b, values, &problems)
		d.Parameters[name] = value
		isUnknown := p.isUnknown(values)
		if isUnknown {
			unknown = append(unknown, name)
		}
		switch {
		case p.secret && values.Seal == nil && !isUnknown:
			return nil, errors.New("the template takes a secret, and Values has no Seal")
		case p.secret:
			d.secrets = append(d.secrets, value)
			if isUnknown {
				value = stored.Digest(value)[:32] // As long as a seal, so that the record is as long as it will be.
			} else {
				value = values.Seal(value)
			}
			marks.Set(name, value)
		case !isASCII(value) && !isUnknown:
			marks.Set(name, stored.ShortDigest(value))
		}
		hashed[name] = value
	}
	b.checkJoined(values.masked(), &problems)
	b.checkPrincipals(values, &problems)
	if len(problems) > 0 {
		return nil, problems
	}
	d.Record = stored.WithMarks(Record{
		Fingerprint:    stored.Fingerprint(b.identity, hashed, r.Tags),
		DeletionPolicy: cmp.Or(b.object.Spec.DeletionPolicy, r.DefaultDeletionPolicy),
		DefaultPolicy:  r.DefaultDeletionPolicy,
		Account:        b.accountDigest(),
		Outputs:        stored.OutputsDigest(r.Outputs),
		Uses:           values.Dependencies,
	}, marks)
	if len(stored.WriteRecord(d.Record)[stored.ParameterRecord]) > stored.MaxParameterValue {
		problems.refuse(b.specField(), "there are too many references to Secrets: their hashes pass CloudFormation's limit of 4,096 bytes in one parameter")
	}
	for _, name := range unknown {
		markUnknown(marks, name)
		d.hasUnknown = true
	}
	if err := d.evaluate(); err != nil {
		return nil, err
	}
	maps.Copy(d.Parameters, stored.WriteRecord(d.Record))
	d.checkEvaluated(&problems)
	if len(problems) > 0 {
		return nil, problems
	}
	return d, nil
}

func (d *Deployment) evaluate() (err error) {
	if d.state, err = evaluate(d.plan.decoded(), d.AsDeployed(), stored.MarksOf(d.Record), d.place); err != nil {
		return Problems{{v1alpha1.ReasonInvalidSpec, d.plan.specField(), err.Error()}}
	}
	d.ReplaceFingerprint, err = d.replaceFingerprint()
	return err
}

// needOf is how one of the parameter's references is looked up.
func (p *parameter) needOf(ref reference.Reference) Need {
	need := p.need.key()
	need.Reference = ref
	return need
}

func (p *parameter) isUnknown(values Values) bool {
	return slices.ContainsFunc(p.parts, func(part reference.Part) bool {
		switch {
		case part.Ref == nil, part.Ref.Source == reference.Cairn:
			return false
		case part.Ref.Source == reference.AWS:
			return values.UnknownPlace
		default:
			return values.isUnknown(p.needOf(*part.Ref))
		}
	})
}

func (p *parameter) text(b *builder, values Values) string {
	text, _ := b.fill(p.parts, values.Place, func(ref reference.Reference) (string, error) { return values.Lookup(p.needOf(ref)), nil })
	return text
}

// value never quotes what it refuses, which may be a secret.
func (p *parameter) value(b *builder, values Values, problems *Problems) string {
	value := p.text(b, values)
	subject := "the value"
	if len(p.parts) == 1 && p.parts[0].Ref != nil {
		subject = "the value of " + p.parts[0].Ref.String()
	}
	if p.isUnknown(values) {
		p.checkText(p.text(b, values.masked()), subject, problems)
		return value
	}
	for _, step := range p.steps {
		var err error
		var problem Problem
		if value, err = step(value); errors.As(err, &problem) {
			problems.add(problem)
			return ""
		} else if err != nil {
			problems.refuse(p.field, "%s does not fit: %v", subject, err)
			return ""
		}
	}
	p.checkText(value, subject, problems)
	return value
}

func (p *parameter) checkText(value, subject string, problems *Problems) {
	switch {
	case hasResolve(value):
		problems.refuse(p.field, "%s is refused: %s", subject, resolveAdvice)
	case len(value) > stored.MaxParameterValue:
		problems.refuse(p.field, "%s is longer than CloudFormation's limit of 4,096 bytes in one parameter", subject)
	case !utf8.ValidString(value):
		problems.refuse(p.field, "%s is not UTF-8 text, and CloudFormation takes nothing else; store it as base64", subject)
	case strings.Contains(value, listSeparator):
		problems.refuse(p.field, "%s holds %s, which Cairn reserves for splicing lists", subject, listSeparator)
	}
}

// checkJoined looks for a dynamic reference that appears only once CloudFormation has joined a string's parts.
func (b *builder) checkJoined(values Values, problems *Problems) {
	for _, text := range b.joined {
		joined, _ := b.fill(text.parts, values.Place, func(ref reference.Reference) (string, error) {
			if ref.Dynamic() {
				// Whoever can write that parameter chooses its value, so assume the worst.
				return "resolve:", nil
			}
			if ref.Namespace == b.object.Namespace {
				ref.Namespace = ""
			}
			return values.Lookup(Need{Reference: ref}), nil
		})
		if hasResolve(joined) {
			problems.refuse(text.field, "once its references are filled in, %s", resolveAdvice)
		}
	}
}

// checkEvaluated makes the checks that need the values in place.
func (d *Deployment) checkEvaluated(problems *Problems) {
	b, s := d.plan, d.state
	if b.main != nil && !b.holdsData && protectionOf(b.main.Type, s.resources[MainResource].properties).holdsData {
		problems.refuse(fieldProperties, "a reference to this resource's cluster or source is empty, which would make it a database of its own with no protection; give it a value or remove the property")
	}
	switch {
	case b.in.Blueprint != nil:
		d.refuseJoinedParameters(problems)
	case b.document != nil:
		d.checkDynamicReferences(problems)
	}
}

// accountDigest tells a replacement that an Account's edit causes from one that the object's does.
func (b *builder) accountDigest() string {
	inputs := []any{b.account.Tags}
	if len(b.account.Tags) == 0 {
		inputs[0] = nil
	}
	if len(b.capabilities()) > 0 {
		inputs = append(inputs, b.account.PermissionsBoundary, cmp.Or(b.account.RolePath, v1alpha1.DefaultRolePath), b.account.WorkloadIdentity)
	}
	text, _ := compact(inputs) // These types always encode.
	return stored.AccountDigest(text)
}
