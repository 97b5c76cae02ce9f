# The paper's protocol in full, which is config.yaml as it stands.
{}
