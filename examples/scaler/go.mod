module example.com/scaler

go 1.25.0

require (
	google.golang.org/protobuf v1.36.6
	k8s.io/api v0.34.1
	k8s.io/apimachinery v0.34.1
)
