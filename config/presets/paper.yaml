# The paper's protocol in full, which is defaults.yaml as it stands.
{}
