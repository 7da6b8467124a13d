"""Generated projects with several builds, for test_whole_projects.py."""
