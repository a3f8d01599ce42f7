"""BERT and GAN-BERT, as in Ebiele et al.: a fine-tuned encoder under two fully connected layers."""
