variable "name" {}
variable "replicas" {}
variable "database" {}

resource "restapi_object" "server" {
  count = var.replicas
  path  = "/servers"
  data  = jsonencode({ id = "${var.name}-${count.index}", ip = "10.20.1.${10 + count.index}", database = var.database })
}

resource "restapi_object" "balancer" {
  path = "/balancers"
  data = jsonencode({ id = "lb-${var.name}", targets = restapi_object.server[*].id })
}

output "balancer" {
  value = restapi_object.balancer.id
}
