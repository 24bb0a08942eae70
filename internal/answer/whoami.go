package answer

import (
	"context"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/live/identity"
	"leastwise/internal/report"
)

// WhoAmI says who the credentials are: by asking the server or, offline, by prediction. program
// starts the commands that it suggests.
func WhoAmI(ctx context.Context, connection *identity.Connection, offline bool, program string) (_ *report.WhoAmI, err error) {
	id := connection.Predict()
	if !offline {
		if id, err = connection.Observe(ctx); err != nil {
			return nil, err
		}
	}
	who := &report.WhoAmI{
		Header: newHeader(nil, identityGaps(id)...), Server: connection.Server, Context: connection.Context,
		Subject: id.Subject, Username: id.Subject.Username(), Groups: id.Groups, Method: id.Method,
		Credential: describeCredential(id.Credential), ImpersonatedBy: id.ImpersonatedBy, Notes: id.Notes,
		Ignored: lists.Map(id.Ignored, func(ignored identity.Ignored) report.IgnoredCredential {
			if ignored.Command != "" {
				ignored.Command = program + " " + ignored.Command
			}
			return report.IgnoredCredential{Credential: describeCredential(ignored.Credential), Reason: ignored.Reason, Command: ignored.Command}
		}),
	}
	who.Outcome.Act = len(id.IgnoredFlags()) > 0
	return who, nil
}

func describeCredential(credential identity.Credential) report.Credential {
	return report.Credential{
		Kind: string(credential.Kind), Source: credential.Source, ByFlag: credential.ByFlag,
		Description: credential.String(), Subject: credential.Subject, Expires: credential.Expires,
	}
}

func identityGaps(id *identity.Identity) []diag.Gap {
	gap := diag.GapPredictedIdentity.New(diag.Position{}, "this is a prediction: it assumes that the server trusts each credential that has not expired")
	switch {
	case id.Method != identity.Predicted && id.GroupsKnown:
		return nil
	case id.Method != identity.Predicted:
		gap = diag.GapUnknownGroups.New(diag.Position{}, "this server does not tell a client its groups, so you might be in more groups")
	case id.Subject.IsZero() && id.Credential.Kind == identity.None:
		gap.Message, gap.Remedy = "no credential is valid, so the server will answer 401 Unauthorized", "sign in again or renew the credential"
	case id.Subject.IsZero():
		gap.Message = "only the server knows which user this kind of credential belongs to"
	}
	return []diag.Gap{gap}
}
